#include "shell/command_line.h"

int main(int argc, char** argv) { return static_cast<int>(doppio::run_command_line(argc, argv)); }
