"""The judge: is another backend's model right, differently right, or wrong?

audit         was it trained right?
compare       does a deployment of it predict the same?
compare_shap  does an explainer give its SHAP values?
equivalent    do two models agree on every input?
monotone      does an output never fall as a feature rises?
bounds        how high and how low can an output be?
conform       does the backend obey the laws? This needs Hypothesis, as `strategies` does.
vectors       cases with their right answers, for those who want no Python
"""

from purerf.backends.adapter import Adapter, Supports
from purerf.check.auditing.audit import audit
from purerf.check.comparison.compare import compare
from purerf.check.comparison.compare_shap import compare_shap
from purerf.check.conformance.conform import as_pytest, conform, obeys, shrink
from purerf.check.conformance.violations import DeclinedError
from purerf.check.proofs.bounds import bounds
from purerf.check.proofs.equivalent import equivalent
from purerf.check.proofs.monotone import monotone
from purerf.check.report import Finding, Report
from purerf.check.vector_file import vectors

__all__ = [
    "Adapter",
    "DeclinedError",
    "Finding",
    "Report",
    "Supports",
    "as_pytest",
    "audit",
    "bounds",
    "compare",
    "compare_shap",
    "conform",
    "equivalent",
    "monotone",
    "obeys",
    "shrink",
    "vectors",
]
