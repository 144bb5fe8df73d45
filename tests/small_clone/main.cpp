#include <iostream>
#include <mpi.h>
#include <string>

std::string greeting(const std::string &path);

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    std::cout << greeting(arguments[1]) << std::endl;
    return MPI_Finalize();
}
