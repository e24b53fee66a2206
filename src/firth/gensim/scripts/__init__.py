"""Gensim's scripts that programs call as functions."""
