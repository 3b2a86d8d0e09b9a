"""The fairseq user directory."""
