source("docs/starters/serve.R")

hello <- list(
  supports = list(
    limits = list("max_depth", "min_samples_split", "min_samples_leaf"),
    missing = FALSE, # It leaves them out of the search, and routes them by surrogate splits.
    unseen_categories = "stop",
    largest = list(depth = 30, nodes = 4097)
  ),
  profile = list(like = "double precision", smallest_gain = 0)
)

fit <- function(request) {
  if (nlevels(request$y) == 1) decline("a classifier needs two classes")
  control <- rpart::rpart.control(
    minsplit = parameter(request, "min_samples_split", 2),
    minbucket = parameter(request, "min_samples_leaf", 1),
    maxdepth = parameter(request, "max_depth", 30),
    cp = -1, # With 0, it would prune each split that leaves as many errors as before.
    xval = 0, maxcompete = 0, maxsurrogate = 0, usesurrogate = 0
  )
  for (at in which(sapply(request$x, is.factor))) { # It must be told of every level beforehand.
    levels(request$x[[at]]) <- levels(request$new[[at]])
  }
  is_labelled <- is.factor(request$y)
  split <- if (request$parameters$criterion == "entropy") "information" else "gini"
  tree <- rpart::rpart(
    y ~ ., cbind(request$x, y = request$y),
    weights = request$weights, control = control, parms = if (is_labelled) list(split = split)
  )
  list(
    predictions = predict(tree, request$new, type = if (is_labelled) "class" else "vector"),
    model = model_of(request, list(nodes_of(tree, request)))
  )
}

# The children of node k are numbered 2k and 2k + 1. Each branch has one row of `splits`.
nodes_of <- function(tree, request) {
  numbers <- as.numeric(rownames(tree$frame))
  is_branch <- tree$frame$var != "<leaf>"
  split_of <- cumsum(is_branch)
  children <- cbind(match(2 * numbers, numbers), match(2 * numbers + 1, numbers)) - 1
  lapply(seq_along(numbers), function(at) {
    if (!is_branch[at]) {
      return(list(value = I(leaf_of(tree, at, request))))
    }
    split <- tree$splits[split_of[at], ]
    feature <- match(tree$frame$var[at], names(request$x))
    sides <- if (split[["ncat"]] == 1) rev(children[at, ]) else children[at, ]
    node <- list(feature = feature - 1, left = sides[1], right = sides[2])
    if (abs(split[["ncat"]]) == 1) {
      return(c(node, below = split[["index"]]))
    }
    goes_left <- tree$csplit[split[["index"]], seq_len(split[["ncat"]])] == 1
    members <- intersect(levels(request$x[[feature]])[goes_left], request$features[[feature]]$categories)
    c(node, list(members = I(as.character(members))))
  })
}

leaf_of <- function(tree, at, request) {
  if (!is.factor(request$y)) {
    return(tree$frame$yval[at])
  }
  probabilities <- 1 + nlevels(request$y) + match(unlist(request$labels), levels(request$y))
  unname(tree$frame$yval2[at, probabilities])
}

serve(hello, fit)
