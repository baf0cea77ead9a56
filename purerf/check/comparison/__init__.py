"""Does a backend give the model's predictions, or its SHAP values?

Ordinary rows almost never land on a threshold, so they miss most faults. Both checks ask the
backend about probes, which `inputs` builds from the model's own questions. One engine serves both:

    causes           the causes that a mismatch can have
    quantity         what is compared: what is expected, and when an answer agrees with it
    asking           get the backend's answers, or find the rows that it fails on
    common_mistakes  the model as it would be with each common mistake
    diagnosis        name the cause of each mismatch, after testing it
    mismatches       turn causes and failures into findings
    margins          what a pass could have missed, and whether that is too much

Each check adds its own quantity:

    layouts          the forms that an answer may come in
    float32_sums     the sums that runtimes compute, to reproduce their answers
    arithmetic       the precision that a backend shows, and so what it is allowed
    predictions      that quantity, with `locating` to find the node at fault
    shap_values      the other quantity
    compare          the check of predictions. `command` runs a program as the backend.
    compare_shap     the check of SHAP values
"""
