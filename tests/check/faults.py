"""Plant one fault in a tree."""

from attrs import evolve

import purerf as rf
from purerf.spec.tree import from_preorder, preorder, unfold


def replaced(tree, position, node):
    """With another leaf or question at a position in preorder."""
    nodes = preorder(tree)
    return from_preorder([*nodes[:position], node, *nodes[position + 1 :]])


def with_subtree(tree, position, change):
    """With `change` applied to the subtree at a position in preorder."""
    counter = iter(range(10**9))

    def step(subtree):
        subtree = change(subtree) if next(counter) == position else subtree
        return (
            subtree
            if isinstance(subtree, rf.Leaf)
            else (subtree.question, subtree.left, subtree.right)
        )

    return unfold(step, tree)


def swapped(branch):
    return evolve(branch, left=branch.right, right=branch.left)
