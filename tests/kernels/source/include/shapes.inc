#pragma once
#include "with space.inc"

int area(int width, int height)
{
    return width * height * UNIT;
}
