"""The former names of `purerf.backends.float32`."""

from purerf.backends.float32 import LARGEST_FLOAT32 as LARGEST_SINGLE
from purerf.backends.float32 import float32 as single
from purerf.backends.float32 import float32_at_most as single_at_most
from purerf.backends.float32 import lowered
from purerf.backends.float32 import next_float32 as next_single

__all__ = ["LARGEST_SINGLE", "lowered", "next_single", "single", "single_at_most"]
