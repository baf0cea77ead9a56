source("docs/starters/serve.R")

hello <- list(
  fits = list("tree", "forest"),
  supports = list(
    criteria = list("gini", "squared_error"),
    limits = list("max_depth", "min_samples_split", "min_samples_leaf"),
    weights = FALSE, # Its weights only change the chances of being drawn.
    categories = FALSE, # By default, it takes their codes for numbers.
    further_draws = FALSE,
    voting = "hard",
    largest = list(nodes = 4097)
  ),
  profile = list(like = "double precision", missing_alone = FALSE, leaves = "labels")
)

fit <- function(request) {
  is_bagged <- request$kind == "forest" && parameter(request, "bootstrap", TRUE)
  forest <- ranger::ranger(
    x = request$x, y = request$y,
    num.trees = parameter(request, "n_estimators", 1),
    mtry = parameter(request, "max_features", ncol(request$x)),
    max.depth = parameter(request, "max_depth", 0),
    min.node.size = parameter(request, "min_samples_split", 2) - 1, # It splits only larger nodes.
    min.bucket = parameter(request, "min_samples_leaf", 1),
    replace = is_bagged, sample.fraction = 1, keep.inbag = is_bagged,
    seed = max(parameter(request, "seed", 1), 1), # With 0, it would take a random one.
    oob.error = FALSE, num.threads = 1, verbose = FALSE
  )
  trees <- lapply(seq_len(forest$num.trees), nodes_of, forest$forest, request)
  bags <- lapply(forest$inbag.counts, function(times) I(rep(seq_along(times) - 1, times)))
  model <- if (is_bagged) model_of(request, trees, bags = bags) else model_of(request, trees)
  answers <- predict(forest, request$new, num.threads = 1, seed = 1, verbose = FALSE)
  list(predictions = answers$predictions, model = model)
}

# A node's children are its left one, its right one and, if there is one, that of missing values.
nodes_of <- function(tree, forest, request) {
  children <- forest$child.nodeIDs[[tree]]
  values <- forest$split.values[[tree]]
  lapply(seq_along(values), function(at) {
    left <- children[[1]][at]
    right <- children[[2]][at]
    if (left == 0) {
      is_labelled <- is.factor(request$y)
      return(list(value = I(if (is_labelled) +(seq_along(request$labels) == values[at]) else values[at])))
    }
    goes_right <- length(children) == 3 && children[[3]][at] == right
    list(
      feature = forest$split.varIDs[[tree]][at], threshold = values[at],
      missing = if (goes_right) "right" else "left", left = left, right = right
    )
  })
}

serve(hello, fit)
