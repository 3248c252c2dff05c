"""Pictures of graphs and of penalty paths."""
