const { RandomForestClassifier, RandomForestRegression } = require("ml-random-forest");
const { serve } = require("../../../docs/starters/serve.js");
const { hello, treeOptions } = require("./ml-cart.js");

function fit({ task, features, rows, targets, parameters, predict }) {
  const Forest = task === "regression" ? RandomForestRegression : RandomForestClassifier;
  const drawn = parameters.max_features ?? features.length;
  const forest = new Forest({
    nEstimators: parameters.n_estimators ?? 1,
    // It takes 1 for a fraction, and rounds a fraction of the features down.
    maxFeatures: Math.min(1, (drawn + 0.5) / features.length),
    replacement: false,
    useSampleBagging: "seed" in parameters && (parameters.bootstrap ?? true),
    seed: parameters.seed ?? 0,
    treeOptions: treeOptions(parameters),
    noOOB: true,
  });
  forest.train(rows, targets);
  return { predictions: forest.predict(predict) };
}

const supports = { ...hello.supports, draws_features: "for each tree", voting: "hard" };
serve({ ...hello, fits: ["tree", "forest"], supports }, fit);
