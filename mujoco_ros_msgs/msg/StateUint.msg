uint8 value
string description
