// Two clients share a bus, and a token says whose turn it is. With HURRY set, the second client
// also gets the bus once it has waited for two cycles, whoever has the token.
module top #(parameter HURRY = 0) (input clock, input [1:0] request);
    reg [1:0] token = 2'b01;
    reg [1:0] grant = 2'b00;
    reg [2:0] waited = 0;

    always @(posedge clock) begin
        grant <= request & token;
        waited <= request[1] && !grant[1] ? waited + 1 : 0;
        if (!(request & token) || grant) token <= {token[0], token[1]};
        if (HURRY && waited == 2) grant[1] <= 1;
    end

    always @* assert (grant != 2'b11);
endmodule
