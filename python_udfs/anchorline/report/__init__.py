"""report.html: one offline file, drawn from the published tables only."""
