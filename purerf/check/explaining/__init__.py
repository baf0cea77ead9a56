"""Hold another library's SHAP values to purerf's.

compare    the check itself, on the probes of `comparing`
replies    ask the explainer, and put its many layouts into one
tolerance  how far a value may be from ours
diagnosis  the cause of each mismatch, tested before it is named
report     what was found
"""
