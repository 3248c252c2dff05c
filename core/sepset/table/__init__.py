"""From a CSV file or a DataFrame to typed columns."""
