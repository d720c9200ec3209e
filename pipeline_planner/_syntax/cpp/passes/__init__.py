"""Reads how C++ files declare and define passes, without a full parse."""
