"""The tree's C++: what includes what, what is declared, and what each name means."""
