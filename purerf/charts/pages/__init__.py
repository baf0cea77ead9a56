"""The two HTML pages that `purerf report` writes: the report and the playground."""
