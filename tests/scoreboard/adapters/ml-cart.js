const { DecisionTreeClassifier, DecisionTreeRegression } = require("ml-cart");
const { serve } = require("../../../docs/starters/serve.js");

const hello = {
  supports: {
    criteria: ["gini", "squared_error"],
    limits: ["max_depth", "min_samples_split"],
    weights: false,
    missing: false,
    categories: false,
    largest: { rows: 1025 }, // Its search takes quadratic time.
  },
  profile: { like: "double precision", smallest_gain: 0 },
};

function treeOptions(parameters) {
  return {
    maxDepth: parameters.max_depth ?? Infinity,
    minNumSamples: (parameters.min_samples_split ?? 2) - 1, // It splits only larger nodes.
    gainThreshold: 0,
  };
}

function fit({ task, rows, targets, parameters, predict }) {
  const Tree = task === "regression" ? DecisionTreeRegression : DecisionTreeClassifier;
  const tree = new Tree(treeOptions(parameters));
  tree.train(rows, targets);
  return { predictions: tree.predict(predict) };
}

module.exports = { hello, treeOptions };
if (require.main === module) serve(hello, fit);
