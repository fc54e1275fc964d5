"""The two lanes. The model decides; code reads, computes and checks."""
