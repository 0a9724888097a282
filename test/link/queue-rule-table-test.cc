// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/mrc-queue-rule-table.h"

#include <gtest/gtest.h>

using namespace ns3::mrc;

namespace
{

const QueueRuleTable::Key UPLINK{100e9, 1, false};

QueueRuleTable
MakeTable(const QueueRule& rule)
{
    QueueRuleTable table;
    table.FindOrAdd(UPLINK, [&](Rate, bool) { return rule; });
    return table;
}

} // namespace

TEST(QueueRuleTable, EqualTablesShareTheirRulesUntilOneChanges)
{
    const QueueRuleTable first = MakeTable({});
    QueueRuleTable second = MakeTable({});
    EXPECT_EQ(&first.GetRule(0), &second.GetRule(0));

    second.RemakeAll([](Rate, bool) {
        QueueRule rule;
        rule.dropAt = 5000;
        return rule;
    });
    EXPECT_EQ(first.GetRule(0).dropAt, QueueRule::UNLIMITED);
    EXPECT_EQ(second.GetRule(0).dropAt, 5000U);
}

TEST(QueueRuleTable, RulesThatDifferInAnyByteAreNotShared)
{
    // It also fails if a member is added to QueueRule, and not to its Tie.
    const QueueRuleTable plain = MakeTable({});
    for (std::size_t byte = 0; byte < sizeof(QueueRule); ++byte)
    {
        QueueRule rule;
        reinterpret_cast<unsigned char*>(&rule)[byte] ^= 1;
        EXPECT_NE(&MakeTable(rule).GetRule(0), &plain.GetRule(0)) << "byte " << byte;
    }
}
