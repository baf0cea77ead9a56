"""Growing trees: one loop, and a kernel for each kind of node."""
