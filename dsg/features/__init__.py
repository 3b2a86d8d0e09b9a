"""From examples to tensors: wording, subwords, graphs and batches."""
