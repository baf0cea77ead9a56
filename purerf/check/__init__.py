"""The judge: is another backend's model right, differently right, or wrong?

audit       was it trained right?
compare     does a deployment of it predict the same?
"""

from purerf.check.auditing.audit import audit
from purerf.check.comparing.compare import compare

__all__ = ["audit", "compare"]
