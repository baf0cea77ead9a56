"""Every extension put together, and the records that fitting returns.

search    the tree for a problem, with whichever extensions it asks for
readings  how another library converts a value before its trees see it
ranges    the values of a feature that a pipeline takes
folding   the steps of a pipeline, moved into the questions of its trees
model     one record for every kind of model, and its prediction
training  what each tree of a model was to learn
"""
