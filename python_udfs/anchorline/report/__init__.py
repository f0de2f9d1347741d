"""report.html: one offline file, drawn from the published tables only."""

from anchorline.report.page import write_report

__all__ = ["write_report"]
