"""The cache behind every indexer, kept in step with the vault."""
