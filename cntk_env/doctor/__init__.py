"""The doctor: facts.py gathers, checks/ judge, report.py prints and repairs.py mends."""
