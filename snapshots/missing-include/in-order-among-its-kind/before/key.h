#pragma once
struct Key {};
