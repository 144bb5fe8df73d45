// How each system's writes.cpp tells saving.cpp of a write that has failed.
#pragma once

bool are_writes_watched();
void note_failed_write(int error); // only the first counts
