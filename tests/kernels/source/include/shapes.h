#pragma once
#include "with space.h"

int area(int width, int height)
{
    return width * height * UNIT;
}
