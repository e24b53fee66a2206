"""The helpers of Gensim's tests that its tutorials and examples use."""
