"""The doctor: facts.py gathers, diagnostics/ judge, report.py prints and repairs.py mends."""
