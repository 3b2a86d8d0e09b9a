"""Everything round fairseq's trainer: the prepared folder, the pairs, the runs and the export."""
