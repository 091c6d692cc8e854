"""The local models: an embedder and a reranker."""
