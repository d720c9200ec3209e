"""The small steps that refactorings are composed of."""
