source("docs/starters/serve.R")

hello <- list(
  fits = list("tree", "forest"),
  supports = list(
    criteria = list("gini", "squared_error"),
    limits = list("max_depth"),
    only_stumps = TRUE, # It has no limit on depth, but a tree of two leaves is a stump.
    weights = FALSE, # Its weights only change the chances of being drawn.
    missing = FALSE,
    unseen_categories = "error",
    one_class = FALSE,
    further_draws = FALSE,
    voting = "hard",
    largest = list(categories = 53)
  ),
  profile = list(smallest_gain = 0)
)

fit <- function(request) {
  is_bagged <- request$kind == "forest" && parameter(request, "bootstrap", TRUE)
  set.seed(parameter(request, "seed", 0))
  forest <- suppressWarnings(randomForest::randomForest(
    request$x, request$y,
    ntree = parameter(request, "n_estimators", 1),
    mtry = parameter(request, "max_features", ncol(request$x)),
    maxnodes = if (!is.null(request$parameters$max_depth)) 2,
    nodesize = 1, replace = is_bagged, sampsize = nrow(request$x)
  ))
  list(predictions = predict(forest, request$new))
}

serve(hello, fit)
