"""report.html: one offline file, drawn from the published tables only."""

from anchorline.report.notices import notice_rows
from anchorline.report.page import write_report

__all__ = ["notice_rows", "write_report"]
