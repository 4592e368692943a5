// circuitnn: names are percent-encoded
// verilator lint_off SYMRSVDWORD
// verilator lint_off UNOPTFLAT
module half_adder (a, \carry%20in , s);
  input a;
  input \carry%20in ;
  output [1:0] s;
  assign s[1] = a & \carry%20in ;
  // perceptron s[0]: a + carry%20in - 2*s[1] >= 1
  assign s[0] = a ^ \carry%20in ;
endmodule
