"""Self-contained HTML: the report on systems, the page of an audit, and highlighted texts for notebooks."""

from dsg.analysis.report.audit_page import write_audit_page
from dsg.analysis.report.systems_page import write_report
from dsg.auditing.marks import highlight

__all__ = ["highlight", "write_audit_page", "write_report"]
