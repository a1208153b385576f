uint16 CONNECT=0
uint16 WELD=1
uint16 JOINT=2
uint16 TENDON=3
uint16 value
