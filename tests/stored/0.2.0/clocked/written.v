// verilator lint_off SYMRSVDWORD
// verilator lint_off UNOPTFLAT
module toggle (clk, t, q);
  input clk;
  input t;
  output q;
  reg q_reg;
  assign q = q_reg;
  wire next_q;
  assign next_q = q ^ t;
  always @(posedge clk) begin
    q_reg <= next_q;
  end
  initial begin
    q_reg = 1'b1;
  end
endmodule
