"""The stages of a build, each reading and writing the store. Dagster calls them."""
