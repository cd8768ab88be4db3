// A byte-order mark, CRLF, and no last newline: é
#define ONE \
	1
int from_windows(int x)
{
	return x * ONE;
}