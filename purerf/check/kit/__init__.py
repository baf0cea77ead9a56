"""The conformance kit: purerf's laws, run against any backend.

adapter         how a backend is called, and what it claims
law             what a law is
tree_laws       for any right tree, whatever its ties and thresholds, on `tables`
ensemble_laws   the same for forests and boosting
exact_laws      for a backend that claims the specification's very models
brute_force     the second opinion that they all rest on
conform         the run; `shrinking` and `report` are its result
process         a backend in another language
shipped         adapters for scikit-learn, XGBoost and LightGBM
"""
