// verilator lint_off SYMRSVDWORD
// verilator lint_off UNOPTFLAT
module negation (x, y);
  input signed [2:0] x;
  output signed [3:0] y;
  wire \y.carry ;
  assign \y.carry  = ~(x[1] | x[0]);
  // perceptron y[1]: -x[1] - x[0] - 2*y.carry >= -1
  assign y[1] = x[1] ^ x[0];
  wire \y.carry2 ;
  assign \y.carry2  = x[2] | \y.carry ;
  // perceptron y[2]: x[2] + y.carry - 2*y.carry2 >= 0
  assign y[2] = ~(x[2] ^ \y.carry );
  assign y[3] = ~(x[2] | \y.carry );
  assign y[0] = x[0];
endmodule
