// The uses of the headers only have to compile and link. Nothing calls them.
int main() { return 0; }
