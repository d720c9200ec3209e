"""Steps that insert, move and delete the calls in a pipeline builder."""
