"""One module per rule: a model in, findings out."""
