"""Trees that are not grown by CART's search.

extra    extra-trees: each feature proposes one random split
id3      one child for each category
optimal  the best small tree, which greedy growth can miss
"""
