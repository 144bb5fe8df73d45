"""The doctor's checks. The module gpu_driver.py is the check gpu.driver. Each module has:

check(facts)             it returns a Finding
check_on_windows(facts)  if it works in another way there
LINUX_ONLY               True if it has no meaning on Windows
AFTER                    the checks whose failure would explain its own; after one, it is skipped
NEEDS                    the slow facts that it reads, which are gathered side by side beforehand
"""
