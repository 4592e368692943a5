# A main road has green until a car waits on the side road. Each lamp is a state bit.
inputs: [car]
outputs: [main_green, main_yellow, side_green, side_yellow]
state: [main_green, main_yellow, side_green, side_yellow, timer: 2]
initial: {main_green: 1}
gates:
  due: timer == 3                       # a green lasts at least four cycles
  leave_main: main_green & due & car
  leave_side: side_green & due
next:
  main_green: side_yellow | main_green & ~leave_main
  main_yellow: leave_main
  side_green: main_yellow | side_green & ~leave_side
  side_yellow: leave_side
  timer: min(timer + 1, 3) if main_green | side_green else 0
assert:
  - not ((main_green | main_yellow) & (side_green | side_yellow))   # never both roads at once
  - IMPLY(past(main_green), main_green | main_yellow)               # yellow comes before red
  - IMPLY(past(side_green), side_green | side_yellow)
