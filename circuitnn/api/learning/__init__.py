"""Training, scoring and the scikit-learn estimator."""
