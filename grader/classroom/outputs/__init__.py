"""What `grade` writes: spreadsheets, the report and the feedback pages."""
