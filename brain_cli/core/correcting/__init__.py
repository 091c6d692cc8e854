"""Corrections: the user's words, which overrule no more than they are about."""
